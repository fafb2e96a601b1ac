#include "agent/store/verify.h"
