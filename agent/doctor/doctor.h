/* Checks an installation, without changing it. */
#ifndef DOCTOR_DOCTOR_H
#define DOCTOR_DOCTOR_H

#include "scanner/base/base.h"

/* The least serious first. */
enum check_state {
	CHECK_OK,
	CHECK_NOTE,  /* worth knowing, and no fault */
	CHECK_BLIND, /* the check could not be made */
	CHECK_PROBLEM,
	CHECK_STATES
};

/* Owns its strings, except `name`. */
struct check {
	const char *name;
	char *harness; /* or NULL */
	enum check_state state;
	char *detail, *fix; /* a problem always has a fix */
};

struct checks {
	struct check *v;
	size_t n, cap;
};

/* Fails only if there is no home directory. Release the list either way. */
int doctor_run(struct checks *checks);
void checks_release(struct checks *checks);

#endif
