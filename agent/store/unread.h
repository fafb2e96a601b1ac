#include "agent/store/transcript.h"
