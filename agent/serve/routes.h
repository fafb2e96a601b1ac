/*
 * The API: which command each route runs, and all that a request may tell it.
 * A flag that is not listed here cannot be reached.
 */
#ifndef SERVE_ROUTES_H
#define SERVE_ROUTES_H

#include "agent/cli/command.h"
#include "agent/serve/request.h"
#include "agent/store/api_key.h"

#define API "/api/v1/"
#define PARAMETERS_MAX 10

/* What becomes of a parameter's value. */
enum parameter_use {
	USE_OPERAND, /* the next operand */
	USE_VERSION, /* the @N of the first operand */
	USE_AGAINST, /* a skill or version to compare with */
	USE_FLAG,
	USE_LIST,    /* a flag, whose items a body may give as an array */
	USE_TEXT,    /* the content of the file that the flag would name */
	USE_PREVIEW, /* the opposite of --yes */
	USE_OWN,     /* the server reads it, not the command */
};

struct parameter {
	const char *name;
	enum parameter_use use;
	bool required;
	const char *flag;
	const char *instead; /* a parameter that may take its place */
};

struct api_route {
	const char *method;
	const char *path; /* below API; {NAME} stands for that parameter */
	const struct command *command; /* NULL for the stream of events */
	const char *verb;	       /* a first operand that is fixed */
	const char *with;	       /* a flag that is always given */
	const char *list;	       /* the array that is paged */
	struct parameter parameters[PARAMETERS_MAX];
	enum api_scope scope;
	bool by_seq;	 /* the command does the paging, as `log` can */
	bool reads_body; /* the body is the standard input */
	bool repeats;	 /* run twice, it would do its work twice */
	bool recovers;	 /* the command would resume an unfinished change */
};

/* The last has no method. */
extern const struct api_route routes[];

/* Sets the request's route, and adds the arguments that the path holds. */
int route_find(struct request *r, const char *method, const char *path,
	       struct reply *refusal);

/* NULL if the route has no such parameter. */
const struct parameter *route_parameter(const struct api_route *route,
					const char *name);
bool route_writes(const struct api_route *route);

#endif
