/* Who is running this program, for the entries that record a decision. */
#ifndef BASE_ACTOR_H
#define BASE_ACTOR_H

#include <stdint.h>

/* The account's name, or else its number. The caller frees it. */
char *actor_name(void);

/* From now on it acts for this key of the API, and the name says so. */
void actor_set_key(int64_t id);

#endif
