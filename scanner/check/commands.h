/* The commands of the hooks and MCP servers in a file of settings. */
#ifndef CHECK_COMMANDS_H
#define CHECK_COMMANDS_H

#include "scanner/base/json.h"

struct set_command {
	struct buf text; /* decoded, with its arguments */
	size_t line;	 /* in the file, from 1 */
};

struct set_commands {
	struct set_command *v;
	size_t n, cap;
};

/* `root` is what `source` was parsed to. */
void set_commands_find(struct set_commands *out, json_object *root,
		       struct span source);
void set_commands_release(struct set_commands *list);

#endif
