#include "agent/store/version.h"
