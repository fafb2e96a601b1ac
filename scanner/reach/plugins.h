/* The roots that a harness's installed plugins bring. */
#ifndef REACH_PLUGINS_H
#define REACH_PLUGINS_H

#include "scanner/reach/setting.h"

void plugins_add(struct setting *h, const struct site *s);

#endif
