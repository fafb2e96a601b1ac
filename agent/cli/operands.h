/* The skill, version and file that a command's operands name. */
#ifndef CLI_OPERANDS_H
#define CLI_OPERANDS_H

#include "agent/lineage/source_spec.h"
#include "agent/store/version.h"

/* Each says what is wrong. Without @N, this gives the latest version. */
int operand_version(struct store *s, const char *text, struct version *v);
int operand_choose(struct store *s, const char *text, struct version *v,
		   bool *numbered);

/* And this gives the latest that has files, as after a removal. */
int operand_existing(struct store *s, const char *text, struct version *v);

/* A file with stored content. */
const struct tree_file *operand_file(const struct version *v,
				     const struct tree *tree, const char *name);

/* The operand after the skill, or else the file that the skill's path names. */
char *operand_named_file(const struct version *v, char **operands,
			 size_t count);

/* The same, with SKILL.md in the place of NULL. */
char *operand_file_name(const struct version *v, char **operands, size_t count);

/* A SOURCE operand. Release the result either way. */
int operand_source_spec(struct store *s, const struct settings *settings,
			const char *text, struct source_spec *out);

/* The value of an option that takes an age or a date. */
int operand_time(const char *option, const char *text, int64_t *time);

#endif
