from sublet.cli import main

main()
