/* What skilltrail-hook, which links only libc, knows of the profiles. */
#ifndef HARNESS_HOOK_FORMS_H
#define HARNESS_HOOK_FORMS_H

/* How the gate's reason begins. It marks a denial, whatever form that has. */
#define DENIAL_REASON "skilltrail: this skill holds content that was revoked"

/* The `notice` key of a profile. Either key may be NULL. */
struct notice_form {
	const char *harness;
	const char *model_key; /* the answer's only key, for the model */
	const char
		*first_turn_key; /* no notice if this is false in the input */
};

/* Made by scripts/notice_forms.sh. The last has no harness. */
extern const struct notice_form notice_forms[];

#endif
