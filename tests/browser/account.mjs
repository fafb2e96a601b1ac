// What a revocation would leave, what would bring it back, and who was exposed.

import { address, test } from './dashboard.mjs';

const group = label => `[aria-label="${label}"]`;

async function nothingLooksClear(page) {
	await page.go(address('lineage', { source: process.env.BAD }));
	await page.says(/Would not be clear: 1 holder could still be loaded/, '.notice.bad');
	await page.says(/~\/outside\.md: the link .* leads to it/, group('Would remain'));
	await page.says(/branch old ~\/app: CLAUDE\.md/, group('Would bring it back'));
	await page.says(/namer/, group('Would stay, and name it'));
	await page.says(/feed <b>writer read the source/, group('Exposed sessions'));
}

test(nothingLooksClear);
