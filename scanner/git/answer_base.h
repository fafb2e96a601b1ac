/* In the reader: the answer for base.h. */
#ifndef GIT_ANSWER_BASE_H
#define GIT_ANSWER_BASE_H

#include "scanner/git/answer.h"

answer_fn answer_base;

#endif
