from pressonce.cli import main

main()
