#include "agent/lineage/source_text.h"
