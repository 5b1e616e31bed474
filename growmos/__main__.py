from growmos.cli import main

main()
