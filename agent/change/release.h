#include "agent/change/quarantine.h"
