/*
 * Puts questions to the reader: a child process, and the only one that loads
 * libgit2. A repository that hangs or crashes it costs one answer.
 */
#ifndef GIT_CLIENT_H
#define GIT_CLIENT_H

#include "scanner/os/worker.h"

/*
 * Call this first in main(). If the program was run as the reader, it serves
 * and exits here. A program that does not call this starts no reader, and each
 * of its questions fails.
 */
void git_client_init(const char *argv0);

/*
 * Ends the reader if it has been idle for a moment. Returns the milliseconds
 * until the next call is due, or NEVER.
 */
int64_t git_client_tidy(void);

/* Starts a request. reader.c lists the questions. */
struct message git_question(const char *name);

/*
 * Asks about the repository with these git folders, and releases `request`.
 * Release `reply` either way. It has a field "problem" if the repository could
 * not be read. Returns false if asking again later might go better.
 */
bool git_ask(const char *own, const char *common, struct message *request,
	     struct message *reply);

#endif
