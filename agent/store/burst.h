#include "agent/store/reviewing.h"
