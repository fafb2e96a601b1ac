/* Who is running this program, for the entries that record a decision. */
#ifndef BASE_ACTOR_H
#define BASE_ACTOR_H

#include <stdint.h>

/*
 * Returns "key N" after actor_set_key(), or else the user's account name, or
 * "uid N" if the user has none. The caller frees the string.
 */
char *actor_name(void);

/* Makes this process act for the API key with this id. */
void actor_set_key(int64_t id);

#endif
