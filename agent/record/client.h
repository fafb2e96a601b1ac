/*
 * Asks the engine for work: through the watcher, or else in this process.
 *
 * This is all that a feature sees of the daemon. daemon/client.c implements it.
 */
#ifndef RECORD_CLIENT_H
#define RECORD_CLIENT_H

#include "agent/config/settings.h"
#include "scanner/base/json.h"

/* The body of a REQUEST_WAIT from client_wait_here(). */
#define WAIT_HERE "here"

/* The body of a REQUEST_SYNC from a client that is `enforced`. */
#define SYNC_ENFORCED "enforced"

/* The table in daemon/requests.c says what each request waits for and does. */
enum request_kind {
	REQUEST_WAIT,
	REQUEST_SYNC,
	REQUEST_FEED,
	REQUEST_FEED_CONFINED,
	REQUEST_NOTICE,
	REQUEST_GATE,
	/* The rest are jobs, each with its arguments and any result. */
	REQUEST_API_KEY,     /* as for api_key_put(); gives {id} */
	REQUEST_ACKNOWLEDGE, /* as for acknowledgement_put() */
	REQUEST_BACKUP,	     /* {path}, where a copy is about to be made */
	REQUEST_AFFECTED,    /* the entry's body */
	REQUEST_FORGET,	     /* from forget_plan() */
	REQUEST_GC,	    /* gives {sources, blobs, runtime, before, after} */
	REQUEST_HOSTING,    /* has the root of hosted skills watched */
	REQUEST_INTENT,	    /* the entry's body; gives its {id} */
	REQUEST_OUTCOME,    /* the entry's body; gives its {id} */
	REQUEST_REPLAY,	    /* from replay_request() */
	REQUEST_RETRY,	    /* puts back the work that was set aside */
	REQUEST_REVOCATION, /* the entry's body; gives its {id} */
	REQUEST_REVOKED_TEXT, /* what a revocation's search found */
	REQUEST_ROTATE,	      /* the {old} signing key; gives {old, new} */
	/* As the above, but they look only at the operation's own items. */
	REQUEST_QUICK_INTENT, /* gives no id if one of those has changed */
	REQUEST_QUICK_OUTCOME,
	REQUEST_KINDS,
};

/*
 * All zeros but for the options is an idle client. If there is no watcher, the
 * first request takes the store's lock.
 */
struct client {
	const struct settings *settings;
	bool confined; /* its feed may add no root and name no unwatched file */
	bool enforced; /* its sync waits for what a watcher has to take out */
	struct engine *engine; /* set while this process holds the lock */
	int lock;
};

/* Has every earlier change recorded, and releases the lock. */
int client_sync(struct client *c);

/*
 * Feeds complete lines. If one is bad, the lines before it are kept and
 * `bad_line` is its number, from 1. For any other failure `bad_line` is 0.
 */
int client_feed(struct client *c, struct span lines, int64_t *bad_line);

/* Runs a job, and takes over `args`. Returns the job's result, or NULL. */
json_object *client_ask(struct client *c, enum request_kind job,
			json_object *args);

/* Ends a series of feeds and jobs, and releases the lock until the next. */
int client_unlock(struct client *c);

/* Runs one job and unlocks. `result` may be NULL; it is set only on success. */
int client_run(const struct settings *settings, enum request_kind job,
	       json_object *args, json_object **result);

/*
 * Finishes an upgrade without a scan; see store/upgrade.h. It is no failure if
 * the store is read-only or stays locked, and the upgrade is then still
 * pending.
 */
int client_upgrade(const struct settings *settings);

struct watcher {
	bool running;
	bool answered; /* if so, the record has every earlier write */
	char backend[16], backend_note[128];
	int64_t pid, since;
};

/* Waits a limited time for the watcher, if there is one, to catch up. */
struct watcher client_wait(const struct settings *settings);

/* Also has it take the working directory for a project, as a sync does. */
struct watcher client_wait_here(const struct settings *settings);

#endif
