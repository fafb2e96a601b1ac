/*
 * Keeps each store to one machine, where several share a home. SQLite's log is
 * indexed in shared memory, and neither that nor the control socket reaches
 * another machine; on many mounts, locks do not either. So the first machine
 * writes its name into the state folder, and any other has a folder beside it.
 */
#ifndef STORE_MACHINE_H
#define STORE_MACHINE_H

/*
 * The state folder for this machine: `usual`, which is claimed if it lies on a
 * network file system, or else one of its own. NULL after a logged error.
 */
char *machine_state_dir(const char *usual);

#endif
