/* This machine's name and state folder. The hook links this: use only libc. */
#ifndef STORE_MACHINE_NAME_H
#define STORE_MACHINE_NAME_H

#include <stdbool.h>

/* In a state folder: the name of the machine that it belongs to. */
#define MACHINE_FILE "machine"

struct machine_name {
	char s[80];
};

/* The host name and a hash of the machine's id, fit for a file name. */
struct machine_name machine_name(void);

/* Reads which machine owns a state folder. False if none does. */
bool machine_owner(const char *dir, struct machine_name *owner);

/*
 * What this machine adds to the path of the usual state folder: nothing, or
 * "@" and its name.
 */
struct machine_name machine_suffix(const char *usual);

#endif
