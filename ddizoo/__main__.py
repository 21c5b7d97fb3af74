from ddizoo.cli import main

raise SystemExit(main())
