from stormkin.cli.app import main

main()
