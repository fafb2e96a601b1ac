#include "agent/store/erase.h"
