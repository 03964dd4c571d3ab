// The first test requires that the extension has not been activated yet.

import './features';
import './run-results';
import './run-controls';
import './files';
import './document-mirror';
import './restricted-mode';
import './leaks';
