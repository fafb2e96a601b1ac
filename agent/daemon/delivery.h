#include "agent/daemon/checkpoint_send.h"
