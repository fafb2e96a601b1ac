#include "agent/store/status.h"
