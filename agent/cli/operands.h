/* Reads what arguments name: skills, files, sources, times and keys. */
#ifndef CLI_OPERANDS_H
#define CLI_OPERANDS_H

#include "agent/cli/command.h"
#include "agent/lineage/source_spec.h"

#define SOURCE_FILE_MAX (64 * MIB)

/* Without @N, both give the latest version. `numbered` says if @N was given. */
int operand_version(struct store *s, const char *text, struct version *v);
int operand_choose(struct store *s, const char *text, struct version *v,
		   bool *numbered);

/* As operand_version(), but skips back over a final removal. */
int operand_existing(struct store *s, const char *text, struct version *v);

/* Fails with NULL unless the tree has the file, with stored content. */
const struct tree_file *operand_file(const struct version *v,
				     const struct tree *tree, const char *name);

/*
 * The operand after the skill, or else the file that the skill's path names, or
 * else NULL. The caller frees the result.
 */
char *operand_named_file(const struct version *v, char **operands,
			 size_t count);

/* As operand_named_file(), with the main file in the place of NULL. */
char *operand_file_name(const struct version *v, char **operands, size_t count);

/* Parses a SOURCE operand. Release the result even on failure. */
int operand_source_spec(struct store *s, const struct settings *settings,
			const char *text, struct source_spec *out);

/* The value of an option that takes an age or a date. */
int operand_time(const char *option, const char *text, int64_t *time);

#define FLAG_KEY                                                              \
	{                                                                     \
		"key", "KEY", "trust this public key, or those in this file", \
			0                                                     \
	}

/* Both read a file, a pipe or "-". input_text() refuses UTF-16. */
int input_bytes(const char *file, struct buf *out, size_t max);
int input_text(const char *file, struct buf *out, size_t max);

/* Adds the keys to trust. Returns "given", "pinned" or "own", or NULL. */
const char *input_keys(struct invocation *in, struct public_keys *keys);

/*
 * A skill may be a copy of a file that no session has read. So if the first
 * operand gave a source that is a file, this reads it, if it can and may.
 */
void operand_source_text(const struct invocation *in,
			 const struct source_spec *source, struct buf *text);

#endif
