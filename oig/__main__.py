from oig.cli import main

main()
