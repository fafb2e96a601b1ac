#include "scanner/os/mount.h"
