/* Notes on a harness's skills, whether or not a route leads to them. */
#ifndef REACH_REMARKS_H
#define REACH_REMARKS_H

#include "scanner/reach/reach.h"

/* Fills in out->remarks, once the report has its catalog and its verdicts. */
void remarks_add(struct reach_report *out);

#endif
