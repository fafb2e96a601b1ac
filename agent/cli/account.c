#include "agent/cli/account.h"

void print_account(struct output *out, const struct account *a)
{
	(void)out;
	(void)a;
}
