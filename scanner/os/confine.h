#include "scanner/os/privilege.h"
