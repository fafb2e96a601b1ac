// The views that show origins, when a limit has changed them.

import { ROOT, address, test } from './dashboard.mjs';

async function theLimitIsNamed(page) {
	for (const tab of ['', 'diff']) {
		await page.go(address('skill', { path: `${ROOT}/demo`, tab }));
		await page.says(/in version 1, a line matched over 8 sources/);
	}
}

test(theLimitIsNamed);
