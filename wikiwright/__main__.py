from wikiwright.cli.app import main

main()
