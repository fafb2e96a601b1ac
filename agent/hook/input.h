/* Looks into JSON without a parser, since the hook links only libc. */
#ifndef HOOK_INPUT_H
#define HOOK_INPUT_H

/*
 * The value of the first key of that name, at any depth, with all that follows;
 * or NULL. `name` may be NULL.
 */
const char *value_of(const char *input, const char *name);

#endif
