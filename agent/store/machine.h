/*
 * Keeps each store to one machine, where several share a home.
 *
 * SQLite's log is indexed in shared memory, and neither that memory nor the
 * control socket reaches another machine; on many mounts, locks do not either.
 * So the first machine writes its name into the state folder, and any other
 * machine gets a folder beside it.
 */
#ifndef STORE_MACHINE_H
#define STORE_MACHINE_H

/*
 * Returns this machine's state folder, which the caller frees, or NULL on
 * error. That is `usual`, unless another machine owns it. Takes ownership of a
 * `usual` that is on a network file system.
 */
char *machine_state_dir(const char *usual);

#endif
