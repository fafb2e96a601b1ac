#include "agent/store/attribution.h"
