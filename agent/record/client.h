/*
 * Asks the one writer for work: the watcher, or else this process. It is all
 * that a feature sees of the daemon, and daemon/client.c implements it.
 */
#ifndef RECORD_CLIENT_H
#define RECORD_CLIENT_H

#include "agent/config/settings.h"
#include "scanner/base/json.h"

/* daemon/requests.c has what each waits for and does. */
enum request_kind {
	REQUEST_WAIT,
	REQUEST_SYNC,
	REQUEST_FEED,
	REQUEST_FEED_CONFINED,
	REQUEST_NOTICE,
	REQUEST_GATE,
	/* The jobs, with their arguments and their result, if they have one. */
	REQUEST_ACCESS,	     /* as for access_put(); gives {id} */
	REQUEST_ACKNOWLEDGE, /* as for acknowledgement_put() */
	REQUEST_BACKUP,	     /* {path}, where a copy is about to be made */
	REQUEST_CLOSURE,     /* the entry's body */
	REQUEST_FORGET,	     /* from forget_plan() */
	REQUEST_GC,	    /* gives {sources, blobs, runtime, before, after} */
	REQUEST_HOSTING,    /* has the root of hosted skills watched */
	REQUEST_INTENT,	    /* the entry's body; gives its {id} */
	REQUEST_OUTCOME,    /* likewise */
	REQUEST_REPLAY,	    /* from replay_request() */
	REQUEST_RETRY,	    /* puts back the work that was set aside */
	REQUEST_REVOCATION, /* the entry's body; gives its {id} */
	REQUEST_REVOKED_TEXT, /* what a revocation's search found */
	REQUEST_ROTATE,	      /* {old}, if that is in use; gives {old, new} */
	REQUEST_KINDS,
};

/* Only `settings` must be set. It takes the lock only when it has work. */
struct client {
	const struct settings *settings;
	bool confined; /* its feed may add no root, and name no unwatched file
			*/
	struct engine *engine; /* while this process is the writer */
	int lock;
};

/* Has every earlier change recorded, and lets go of the lock. */
int client_sync(struct client *c);

/*
 * Takes whole lines. Those before a bad one are kept, and `bad_line` is then
 * its number, from 1. For any other failure it is 0.
 */
int client_feed(struct client *c, struct span lines, int64_t *bad_line);

/* Has a job done, and takes over `args`. Returns its result, or NULL. */
json_object *client_ask(struct client *c, enum request_kind job,
			json_object *args);

/* Ends a run of feeds and jobs, and lets go of the lock until the next. */
int client_rest(struct client *c);

/* One job, and then a rest. `result` may be NULL; it is set only on success. */
int client_run(const struct settings *settings, enum request_kind job,
	       json_object *args, json_object **result);

struct watcher {
	bool running;
	bool answered; /* so that the record has every earlier write */
	char backend[16], backend_note[128];
	int64_t pid, since;
};

/* Waits for the watcher, if there is one, to catch up; but not for ever. */
struct watcher client_wait(const struct settings *settings);

#endif
