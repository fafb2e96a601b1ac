#include "agent/store/session.h"
