#include "agent/cli/command.h"

#include "scanner/base/log.h"

const char *flag(const struct invocation *in, const char *name)
{
	for (size_t i = 0; i < FLAGS_MAX; i++)
		if (str_eq(in->command->flags[i].name, name))
			return in->values[i];
	die("%s has no flag '%s'", in->command->name, name);
}
