#include "scanner/text/pattern.h"
