/* How the account of a revocation is shown. */
#ifndef CLI_ACCOUNT_H
#define CLI_ACCOUNT_H

#include "agent/cli/output.h"
#include "agent/revoke/account.h"

/* Prints the sections that have something to say, but for cli/remaining.h. */
void print_account(struct output *out, const struct account *a);

#endif
