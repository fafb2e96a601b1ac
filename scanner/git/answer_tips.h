/* In the reader: the answers for tips.h. */
#ifndef GIT_ANSWER_TIPS_H
#define GIT_ANSWER_TIPS_H

#include "scanner/git/answer.h"

answer_fn answer_tips, answer_listing, answer_blob;

#endif
