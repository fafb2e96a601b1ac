/* Runs one command from its arguments. */
#ifndef CLI_INVOKE_H
#define CLI_INVOKE_H

#include "agent/cli/command.h"

/*
 * `in` has its command and output set, and argv[0] is the command's name.
 * The caller prints and releases what is left in `in`.
 */
enum status invoke(struct invocation *in, int argc, char **argv);

/* The last step of that, once `in` has its operands, flags and settings. */
enum status invoke_ready(struct invocation *in);

#endif
