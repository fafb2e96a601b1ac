#include "agent/cli/account.h"

#include "agent/cli/elsewhere.h"
#include "agent/cli/exposed.h"

void print_account(struct output *out, const struct account *a)
{
	print_exposed(out, &a->exposed);
	print_elsewhere(out, &a->elsewhere);
}
