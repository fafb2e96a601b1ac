/* How the account of a revocation is shown. */
#ifndef CLI_ACCOUNT_H
#define CLI_ACCOUNT_H

#include "agent/account/account.h"
#include "agent/cli/output.h"

/* Prints the sections that have something to say, but for cli/remaining.h. */
void print_account(struct output *out, const struct account *a);

#endif
