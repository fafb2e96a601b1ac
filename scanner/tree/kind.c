#include "scanner/tree/kind.h"

#include "scanner/base/buf.h"

static const char *const names[KINDS] = {
	"skill", "instructions", "rule", "command", "subagent", "memory",
};

const char *item_kind_name(enum item_kind kind)
{
	return names[kind];
}

const char *item_kind_noun(enum item_kind kind)
{
	return kind == KIND_INSTRUCTIONS ? "instruction file"
	       : kind == KIND_MEMORY	 ? "memory file"
					 : names[kind];
}

bool item_kind_is_notes(enum item_kind kind)
{
	return kind == KIND_INSTRUCTIONS || kind == KIND_MEMORY;
}

enum item_kind item_kind_named(const char *name)
{
	enum item_kind kind = 0;

	while (kind < KINDS && !str_eq(names[kind], name))
		kind++;
	return kind;
}
