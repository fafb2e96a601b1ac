/* Does a harness trust a project enough to load from it? */
#ifndef REACH_TRUST_H
#define REACH_TRUST_H

#include "scanner/reach/harness_config.h"

bool project_is_trusted(const struct harness_config *h,
			const struct project *project);

#endif
