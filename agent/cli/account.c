#include "agent/cli/account.h"

#include "agent/cli/elsewhere.h"

void print_account(struct output *out, const struct account *a)
{
	print_elsewhere(out, &a->elsewhere);
}
