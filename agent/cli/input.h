#include "agent/cli/operands.h"
