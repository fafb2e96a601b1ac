/* Who is running this program, for the entries that record a decision. */
#ifndef BASE_ACTOR_H
#define BASE_ACTOR_H

/* The account's name, or else its number. The caller frees it. */
char *actor_name(void);

#endif
