/* Our own folders. Each is NULL without a home, and the caller frees it. */
#ifndef BASE_DIRS_H
#define BASE_DIRS_H

char *dirs_state(void);
char *dirs_config(void);

/* Where the user's rules and profiles are. */
char *dirs_rules(void);

#endif
