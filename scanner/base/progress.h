#include "scanner/base/log.h"
