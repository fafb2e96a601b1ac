/* A progress bar on standard error, if that is a terminal. */
#ifndef BASE_PROGRESS_H
#define BASE_PROGRESS_H

#include "scanner/base/base.h"

/* Draws nothing for work that is over at once. At 100 the bar goes. */
void progress_show(const char *label, int percent);

/* Wipes the bar, so that other text can take its line. */
void progress_clear(void);

#endif
