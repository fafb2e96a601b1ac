/* The commands of hooks and MCP servers in a file, and its other settings. */
#ifndef CHECK_COMMANDS_H
#define CHECK_COMMANDS_H

#include "scanner/base/json.h"

/* The most commands and settings that are taken from one file. */
#define SET_COMMANDS_MAX 10000

struct set_command {
	struct buf text; /* decoded, with its arguments */
	size_t line;	 /* in the file, from 1 */
	bool is_setting; /* then `text` is a document that sets only this */
};

struct set_commands {
	struct set_command *v;
	size_t n, cap;
	bool limited; /* there were more */
};

/* How the other settings are written out, if at all. */
enum settings_syntax { SETTINGS_NONE, SETTINGS_JSON, SETTINGS_TOML };

/* `root` is what `source` was parsed to. */
void set_commands_find(struct set_commands *out, json_object *root,
		       struct span source, enum settings_syntax syntax);
void set_commands_release(struct set_commands *list);

#endif
